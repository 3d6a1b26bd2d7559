protocol_sources = files('buffer.c')
protocol_sources += files('recording_reader.c', 'recording_source.c', 'recording_writer.c')
protocol_deps = [cjson_dep, zstd_dep, math_dep]

protocol_lib = static_library('protocol', protocol_sources,
  include_directories: root_include, dependencies: protocol_deps)
protocol_dep = declare_dependency(link_with: protocol_lib, include_directories: root_include,
  dependencies: protocol_deps)
