description: >-
  Finds typed text in RAM or the disc's files, trying Unicode, the Japanese, Chinese, Korean and Western encodings, and the
  project's tables. If nothing matches, relative finds a private encoding by letter order and proposes a table.
  A hit's start is where its whole string begins.
toolset: core
effect: read
errors: [TEXT_UNENCODABLE]
examples:
  - {text: 最後の灯台}
  - {text: LANTERN ROOM, relative: true, save_table: place}
input:
  type: object
  required: [text]
  properties:
    text: {type: string, maxLength: 1000}
    where: {type: string, enum: [ram, disc], description: default ram; disc for an opened disc}
    file: {type: string, maxLength: 512, description: only this disc file or folder}
    inside: {type: boolean, default: true, description: search inside archives and compressed files}
    encoding: {type: string, maxLength: 256, description: only this one}
    relative: {type: boolean, default: false}
    save_table: {type: string, maxLength: 64, description: keep the first proposed table under this name}
    start: {$ref: '#/$defs/Address'}
    end: {$ref: '#/$defs/Address'}
    max_results: {type: integer, format: uint32, minimum: 1, maximum: 1000, default: 20}
    session_id: {type: string}
output:
  type: object
  required: [hits, count, truncated, tried]
  properties:
    hits: {type: array, items: {$ref: '#/$defs/TextHit'}}
    count: {type: integer, format: uint32}
    truncated: {type: boolean}
    tried: {type: array, items: {type: string}}
    table: {type: string}
    table_file: {type: string}
    note: {type: string}
