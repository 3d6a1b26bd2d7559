subdir('scene')
tool_programs = {}
subdir('common')
subdir('game')
subdir('sim')
subdir('replay')
subdir('bot')
subdir('bench')
subdir('embed')
