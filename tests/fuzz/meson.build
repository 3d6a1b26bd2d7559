# libFuzzer targets. They link only with clang; `.ci/run fuzz` builds and runs them.
fuzz_targets = {
  'reader': files('reader.c', '../protocol/transcript.c'),
  'recording': files('recording.c'),
}
foreach name, sources : fuzz_targets
  executable('fuzz-' + name, sources, dependencies: [protocol_dep, replay_dep],
    link_args: '-fsanitize=fuzzer', build_by_default: false)
endforeach
