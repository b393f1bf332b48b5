description: Reads the script manifest again and says which script tools came and went.
toolset: project
effect: control
errors: [MANIFEST_ERROR]
examples:
  - {}
input:
  type: object
  properties: {}
output:
  type: object
  required: [reloaded_count, exposed_count, manifest_path, scripts, exposed_registered, exposed_added, exposed_removed,
    restart_required]
  properties:
    reloaded_count: {type: integer, format: uint32}
    exposed_count: {type: integer, format: uint32}
    manifest_path: {type: string}
    scripts: {type: array, items: {$ref: '#/$defs/Script'}}
    exposed_registered: {type: integer, format: uint32}
    exposed_added: {type: array, items: {type: string}}
    exposed_removed: {type: array, items: {type: string}}
    restart_required: {type: boolean}
