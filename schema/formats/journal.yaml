title: One line of patches/GAME.jsonl
type: object
required: [version, key, number, time, action]
additionalProperties: false
properties:
  version: {const: 2}
  key: {type: string, description: Unique. A line that repeats a key is ignored.}
  number: {type: integer, minimum: 1, description: 'A patch''s id, unless a merge has brought an earlier one with it.'}
  time: {type: integer, minimum: 0, description: Unix time in milliseconds. It orders the entries.}
  action:
    type: object
    minProperties: 1
    maxProperties: 1
    additionalProperties: false
    properties:
      undo: {type: string, description: A patch's key.}
      redo: {type: string, description: A patch's key.}
      amend:
        description: A patch's key, and all that can be changed about it.
        type: array
        prefixItems:
          - {type: string}
          - type: object
            additionalProperties: false
            properties:
              name: {type: [string, 'null']}
              set: {type: [string, 'null']}
              placing: {anyOf: [{$ref: '#/$defs/placing'}, {type: 'null'}]}
      patch:
        type: object
        required: [note]
        additionalProperties: false
        properties:
          note: {type: string}
          name: {type: string}
          set: {type: string, description: A patch with none belongs to all sets.}
          placing: {$ref: '#/$defs/placing'}
          replacement:
            description: A disc file, and the project's file that takes its place.
            type: object
            required: [file, source]
            additionalProperties: false
            properties: {file: {type: string}, source: {type: string}}
          assembly: {type: string, description: The project's file that each build assembles into the program.}
          glyphs: {type: string, description: The project's file whose glyphs each build draws into a font.}
          picture:
            description: A picture of the disc, and the project's PNG or lettering for it.
            type: object
            required: [file, layout, source]
            additionalProperties: false
            properties:
              file: {type: string}
              source: {type: string}
              is_lettering: {type: boolean}
              new_palette: {type: boolean}
              layout:
                type: object
                additionalProperties: false
                properties:
                  at: {type: integer}
                  index: {type: integer}
                  swizzled: {type: boolean}
                  flipped: {type: boolean}
                  alpha: {enum: [stored, half, ignored]}
                  raw: {type: object, required: [format, width, height, row_bits]}
          replaces: {type: array, items: {type: string}, description: 'The sorted keys of the patches whose translations its writer knew it replaced.'}
          writes: {$ref: '#/$defs/changes', description: Whatever is not a translation.}
          taken_back: {$ref: '#/$defs/changes', description: These remove replaced translations from RAM.}
          lines: {type: array, items: {$ref: '#/$defs/line'}}
$defs:
  bytes: {type: string, pattern: '^([0-9A-Fa-f]{2})*$'}
  place: {type: string, pattern: '0x[0-9A-Fa-f]+$', description: 'module:0xOFFSET, or an address outside any module.'}
  source: {type: string, pattern: '\+0x[0-9A-Fa-f]+$', description: PATH+0xOFFSET.}
  placing:
    description: How the lines were placed, so that a build can place their sheet again.
    type: object
    required: [read_as]
    additionalProperties: false
    properties:
      file: {type: string, description: Absent for RAM.}
      read_as: {type: string, description: The encoding of the game's text.}
      encoding: {type: string, description: That of the translations.}
      fitted: {type: string, description: 'The table that stood in for that, since letters were added to a font.'}
      base: {type: string}
      table: {type: string}
      pointers: {type: integer}
      pools:
        type: array
        items:
          type: object
          required: [start]
          additionalProperties: false
          properties: {start: {type: string}, size: {type: integer}, is_forced: {type: boolean}}
      grow: {type: boolean}
      force: {type: boolean}
      sheet:
        type: object
        required: [path, digest, entries, filled]
        additionalProperties: false
        properties:
          path: {type: string, description: From the project's folder.}
          digest: {type: string, description: Of its translations.}
          entries: {type: integer}
          filled: {type: array, items: {type: array, items: {type: integer}}, description: The ranges of translated entries.}
  line:
    type: object
    required: [id, text]
    additionalProperties: false
    properties:
      id:
        description: Where the game keeps the line.
        type: object
        additionalProperties: false
        properties: {place: {$ref: '#/$defs/place'}, source: {$ref: '#/$defs/source'}}
      is_moved: {type: boolean}
      is_laid_out: {type: boolean, description: 'It lies in a described file, and has any length and no terminator.'}
      moved_from: {$ref: '#/$defs/bytes', description: The game's text for a moved line.}
      text: {$ref: '#/$defs/change'}
      references: {$ref: '#/$defs/changes'}
  changes: {type: array, items: {$ref: '#/$defs/change'}}
  change:
    type: object
    required: [at, old, new]
    additionalProperties: false
    properties:
      at:
        type: object
        minProperties: 1
        maxProperties: 1
        additionalProperties: false
        properties:
          file: {$ref: '#/$defs/source'}
          ram:
            type: object
            required: [place, address]
            additionalProperties: false
            properties: {place: {$ref: '#/$defs/place'}, address: {type: integer}, source: {$ref: '#/$defs/source'}}
      old: {$ref: '#/$defs/bytes', description: What was there just before.}
      new: {$ref: '#/$defs/bytes'}
      original: {$ref: '#/$defs/bytes', description: 'The game''s own bytes, where old is an earlier translation.'}
