# Rooms and sessions know no sockets, so the simulator and replay run the server's own code.
session_deps = [engine_dep, protocol_dep]
session_lib = static_library('session',
  'admission.c', 'counters.c', 'job.c', 'locks.c', 'replies.c', 'rooms.c', 'session.c', 'terms.c',
  'token.c',
  dependencies: session_deps)
session_dep = declare_dependency(link_with: session_lib, dependencies: session_deps)

recorder_deps = [protocol_dep, threads_dep, uv_dep]
recorder_lib = static_library('recorder', 'recorder.c', 'recorder_file.c',
  dependencies: recorder_deps)
recorder_dep = declare_dependency(link_with: recorder_lib, dependencies: recorder_deps)

machine_dep = declare_dependency(dependencies: uv_dep, link_with: static_library('machine',
  'machine.c', include_directories: root_include, dependencies: uv_dep))

server_deps = [session_dep, recorder_dep, machine_dep, cjson_dep, popt_dep, threads_dep, uv_dep,
  websockets_dep]
subdir('web')
server_lib = static_library('server',
  'address.c', 'config.c', 'connection.c', 'crew.c', 'deadlines.c', 'dispatch.c', 'errands.c',
  'heap.c', 'ledger.c', 'listener.c', 'log.c', 'loop.c', 'mailbox.c', 'options.c', 'queue.c',
  'server.c', 'tcp.c', 'worker.c', web_sources,
  dependencies: server_deps)
server_dep = declare_dependency(link_with: server_lib, dependencies: server_deps)

server_programs = {'parapet-server': {'sources': files('main.c'), 'dependencies': server_dep}}
