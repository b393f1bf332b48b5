description: >-
  Lasting names, comments and hand-added references for this game. Names work as addresses and show in disassembly. import
  takes .sym, .ppsym, nm's output, a linker's map or script, or an ELF; export writes .sym.
toolset: text
effect: control
effect_by_action: {list: read, export: read}
errors: []
examples:
  - {action: set, address: '0x08804E10', name: draw_text}
input:
  type: object
  required: [action]
  x-needs: {set: [address, name|comment|refers_to], remove: [address|name], import: [path]}
  properties:
    action: {type: string, enum: [list, set, remove, import, export]}
    address: {$ref: '#/$defs/Address'}
    name: {type: string, maxLength: 200, description: 'list: a filter'}
    comment: {type: string, x-may-be-empty: true, maxLength: 2000}
    refers_to: {$ref: '#/$defs/Address'}
    path: {type: string, maxLength: 4096}
    cursor: {type: integer, format: uint32, default: 0}
    session_id: {type: string}
output:
  type: object
  required: [action, symbols, count, truncated, file_path]
  properties:
    action: {x-echo: action}
    symbols: {type: array, items: {$ref: '#/$defs/SymbolEntry'}}
    count: {type: integer, format: uint32}
    truncated: {type: boolean}
    cursor: {type: integer, format: uint32}
    file_path: {type: string}
    program_data: {type: array, items: {$ref: '#/$defs/NamedRange'}, description: The variables that the program's own symbol
        table names. They work as addresses.}
    skipped: {type: integer, format: uint32}
