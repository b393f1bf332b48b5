description: >-
  Writes one string, or every translation in a dump file, as one undoable patch. A longer line is moved, with its known
  pointers, to slots that the dump's lines leave, free_space or its file's end. A described file takes any length,
  except in a line marked fixed. The project remembers a dump and its settings, and builds follow later edits to it.
toolset: core
effect: write
errors: [TEXT_OVERFLOW, TEXT_UNENCODABLE, PROTECTED_ADDRESS, VERIFY_MISMATCH]
examples:
  - {address: '0x0880530C', text: Good evening.}
input:
  type: object
  x-needs: {'*': [address|dump, text|dump]}
  properties:
    address: {$ref: '#/$defs/Address'}
    text: {type: string, x-may-be-empty: true, maxLength: 65536}
    dump: {type: string, maxLength: 4096, description: a sheet from dump_text}
    encoding: {type: string, maxLength: 256, description: 'default: that of the old text'}
    free_space: {$ref: '#/$defs/Address'}
    free_size: {type: integer, format: uint32, minimum: 1, maximum: 268435456}
    base: {$ref: '#/$defs/Address', description: references are offsets from here}
    table: {$ref: '#/$defs/Address', description: 'a pointer or table that leads to the text; default: the dump''s'}
    pointers: {type: integer, format: uint32, minimum: 1, maximum: 100000, description: words in that table}
    file: {type: string, maxLength: 512, description: patch this disc file for patches build; address is an offset}
    grow: {type: boolean, description: 'make the file or program longer if need be; for builds, not RAM'}
    name: {type: string, maxLength: 64, description: for the patch}
    set: {type: string, maxLength: 64, description: 'such as en or cheats; see patches'}
    force: {type: boolean, default: false, description: 'skip checks, as that free_space is blank'}
    session_id: {type: string}
output:
  type: object
  required: [patch_id, encoding, written, count, unchanged, skipped, truncated]
  properties:
    patch_id: {type: integer, format: uint32}
    encoding: {type: string}
    encoding_guessed: {type: boolean, description: Name the encoding if the text reads wrongly.}
    written: {type: array, items: {$ref: '#/$defs/WrittenText'}}
    count: {type: integer, format: uint32}
    unchanged: {type: integer, format: uint32, description: Lines of count that the journal had already.}
    skipped: {type: integer, format: uint32, description: Entries that are untranslated or fuzzy.}
    truncated: {type: boolean}
