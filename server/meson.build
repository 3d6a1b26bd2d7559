server_programs = {}
