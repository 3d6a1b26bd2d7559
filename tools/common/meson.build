common_deps = [session_dep, popt_dep, uv_dep]
common_dep = declare_dependency(dependencies: common_deps,
  link_with: static_library('common', 'endpoint.c', 'problem.c', 'program.c', 'progress.c',
    'referee.c', 'reply.c', 'report.c', 'tick.c', dependencies: common_deps))
