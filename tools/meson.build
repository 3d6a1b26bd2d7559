tool_programs = {}
subdir('common')
subdir('game')
