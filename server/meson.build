# Rooms and sessions know no sockets, so the simulator and replay run the server's own code.
session_deps = [engine_dep, protocol_dep]
session_lib = static_library('session',
  'admission.c', 'counters.c', 'job.c', 'locks.c', 'replies.c', 'rooms.c', 'session.c', 'terms.c',
  dependencies: session_deps)
session_dep = declare_dependency(link_with: session_lib, dependencies: session_deps)

server_programs = {}
