executable('embed-example', 'example.c', include_directories: '../../gpu', link_with: libparapet)
