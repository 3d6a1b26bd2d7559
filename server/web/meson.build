web_sources = files('access.c', 'metrics.c', 'response.c', 'routes.c', 'visit.c', 'web.c',
  'websocket.c')
