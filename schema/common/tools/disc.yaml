description: >-
  The game's image: its id, its files, a search of them for bytes, or extraction. Any tool's file path may lead into
  archives and compressed files: DATA.AFS/1/day1.bin. replace has builds put a local file at a path. decrypt has PPSSPP
  decrypt the EBOOT. dump_module saves a loaded module as an ELF.
toolset: text
effect: read
effect_by_action: {replace: write}
errors: []
examples:
  - {action: list, path: USRDIR}
input:
  type: object
  required: [action]
  x-needs: {search: [pattern], replace: [path, source]}
  properties:
    action: {type: string, enum: [info, list, search, extract, dump_module, replace, decrypt]}
    path: {type: string, maxLength: 512, description: 'a file, folder or archive; list: or part of a path; dump_module: a module'}
    inside: {type: boolean, description: 'go through all archives below; default: only for search'}
    pattern: {type: string, maxLength: 4096, description: 'search: hex with ??'}
    source: {type: string, maxLength: 4096, description: 'replace: a local file of any size, unpacked'}
    set: {type: string, maxLength: 64, description: 'such as en or cheats; see patches'}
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
    patch_id: {type: integer, format: uint32}
    note: {type: string}
