description: >-
  Dumps, in address order, the strings of a range (size) or a pointer table (pointers) with byte budgets and referrers. Odd bytes read {F040},
  so it is lossless. With only file, dumps all of it, or all described files in that folder or archive. The other formats make a sheet to translate and pass to write_text, keeping earlier translations.
toolset: text
effect: read
errors: []
examples:
  - {address: '0x088052F8', pointers: 5, format: po}
input:
  type: object
  x-needs: {'*': [address|file]}
  properties:
    address: {$ref: '#/$defs/Address'}
    size: {type: integer, format: uint32, minimum: 1, maximum: 8388608, description: 'default: one string'}
    pointers: {type: integer, format: uint32, minimum: 1, maximum: 100000, description: words in the table}
    base: {$ref: '#/$defs/Address', description: added to each word}
    file: {type: string, maxLength: 512, description: a disc file; address is then an offset}
    encoding: {type: string, maxLength: 256}
    format: {type: string, enum: [inline, json, po, csv, xlsx], default: inline}
    sheet: {type: string, maxLength: 4096, description: an earlier dump to bring up to date}
    set: {type: string, maxLength: 64, description: show this set's translations}
    session_id: {type: string}
output:
  type: object
  required: [entries, encoding, count, truncated]
  properties:
    entries: {type: array, items: {$ref: '#/$defs/TextEntry'}}
    encoding: {type: string}
    encoding_guessed: {type: boolean, description: Name the encoding if the text reads wrongly.}
    count: {type: integer, format: uint32}
    truncated: {type: boolean}
    file_path: {type: string}
    note: {type: string}
