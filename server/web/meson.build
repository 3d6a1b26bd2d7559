viewer_files = []
foreach name : ['camera.js', 'chart.js', 'feed.js', 'frame.js', 'ground.js', 'icon.svg',
    'index.html', 'main.js', 'match.js', 'paint.js', 'panels.js', 'stage.js', 'style.css']
  viewer_files += files('../../assets/viewer' / name)
endforeach

web_sources = [
  files('access.c', 'frame.c', 'inquiry.c', 'listing.c', 'metrics.c', 'response.c', 'routes.c',
    'sample.c', 'visit.c', 'web.c', 'websocket.c'),
  custom_target(input: viewer_files, output: 'assets.c', capture: true,
    command: [find_program('embed.py'), '@INPUT@']),
]
