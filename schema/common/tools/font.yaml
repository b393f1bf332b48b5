description: >-
  A font that the format tool has described, or a PGF file. show draws its glyphs with their codes. needs says what the
  sheets lack and no longer use. fit adds all that they lack, matched to the game's glyphs, in unused cells and codes; do it
  before write_text, which then encodes to match. add draws or replaces given characters.
toolset: text
effect: read
effect_by_action: {fit: write, add: write}
errors: [TEXT_UNENCODABLE]
examples:
  - {action: fit}
input:
  type: object
  required: [action]
  x-needs: {add: [characters]}
  properties:
    action: {type: string, enum: [show, needs, fit, add]}
    font: {type: string, maxLength: 512, description: 'its description''s name, or a PGF; default: the only one'}
    characters: {type: string, maxLength: 65536}
    face: {type: string, maxLength: 4096, description: 'sans, bold, condensed, mono, or a TTF, OTF, BDF or PNG of cells'}
    size: {type: integer, format: uint32, minimum: 4, maximum: 256, description: 'default: to match'}
    baseline: {type: integer, format: uint32, minimum: 1, maximum: 256, description: rows above it}
    outline: {type: boolean, default: false}
    wide: {type: boolean, description: 'give ASCII two-byte codes, for a game that reads no others'}
    set: {type: string, maxLength: 64, description: 'such as en; see patches'}
    cursor: {type: integer, format: uint32, default: 0}
    session_id: {type: string}
output:
  type: object
  required: [action, font, count, truncated]
  properties:
    action: {x-echo: action}
    font: {type: string}
    count: {type: integer, format: uint32, description: Of its glyphs.}
    height: {type: integer, format: uint32}
    file_path: {type: string, description: 'The sheet of glyphs, each with its code and advance.'}
    characters: {type: string, description: 'Those on that sheet, row by row.'}
    advances: {type: object, additionalProperties: {type: number}, description: Of the characters that were asked for.}
    lacks: {type: string, description: What was asked for or is needed and has no glyph.}
    lacks_count: {type: integer, format: uint32}
    unused: {type: string, description: The first glyphs that no line has.}
    unused_count: {type: integer, format: uint32}
    added: {type: integer, format: uint32}
    given_up: {type: string, description: The game's characters whose glyphs have made way.}
    room: {type: integer, format: uint32, description: How many more could be added.}
    encoding: {type: string, description: The table that has the new codes.}
    source: {type: string, description: The file that builds read.}
    patch_id: {type: integer, format: uint32}
    truncated: {type: boolean}
    cursor: {type: integer, format: uint32}
    note: {type: string}
