tool_programs = {}
