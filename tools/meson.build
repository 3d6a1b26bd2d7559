subdir('scene')
tool_programs = {}
subdir('common')
subdir('game')
