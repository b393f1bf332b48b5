description: >-
  The game's image: its id and title, its files, a search of them for bytes, or extraction to the output folder. dump_module
  saves a loaded module, decrypted, as an ELF.
toolset: text
effect: read
errors: []
examples:
  - {action: list, path: USRDIR}
input:
  type: object
  required: [action]
  x-needs: {search: [pattern]}
  properties:
    action: {type: string, enum: [info, list, search, extract, dump_module]}
    path: {type: string, maxLength: 512, description: 'a file or folder; list: part of a path; dump_module: a module'}
    pattern: {type: string, maxLength: 4096, description: 'search: hex with ??'}
    cursor: {type: integer, format: uint32, default: 0}
    session_id: {type: string}
output:
  type: object
  required: [action, files, hits, count, truncated]
  properties:
    action: {x-echo: action}
    format: {type: string}
    id: {type: string}
    title: {type: string}
    version: {type: string}
    size: {type: integer, format: uint64}
    executable: {type: string}
    encrypted: {type: boolean}
    files: {type: array, items: {$ref: '#/$defs/DiscFile'}}
    hits: {type: array, items: {$ref: '#/$defs/DiscPlace'}}
    count: {type: integer, format: uint32}
    truncated: {type: boolean}
    cursor: {type: integer, format: uint32}
    file_path: {type: string}
    note: {type: string}
