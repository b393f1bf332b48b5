description: >-
  The lines of the project's sheets. read gives untranslated ones; translate fills them in and gives the next. check lists
  what is untranslated, too wide or long, short of a glyph, or off in its codes or the glossary. draw shows a line in the
  game's font and box. review writes an HTML page. watch notes what a text routine is given; seen tells which lines that was.
toolset: text
effect: read
effect_by_action: {translate: write, glossary: write, watch: control}
errors: [TEXT_UNENCODABLE]
examples:
  - {action: check}
input:
  type: object
  required: [action]
  x-needs: {draw: [row|text]}
  properties:
    action: {type: string, enum: [read, translate, check, draw, review, glossary, watch, seen]}
    sheet: {type: string, maxLength: 4096, description: 'a file from dump_text; default: all'}
    lines: {type: array, maxItems: 5000, items: {$ref: '#/$defs/NewLine'}, description: 'translate, glossary'}
    remove_rest: {type: boolean, default: false, description: 'translate: then drop all untranslated lines of sheet'}
    all: {type: boolean, default: false, description: 'read: translated ones too'}
    only: {$ref: '#/$defs/ProblemKind'}
    row: {type: integer, format: uint32, minimum: 1}
    text: {type: string, maxLength: 16384, description: 'draw: this instead'}
    box: {type: string, maxLength: 64, description: 'draw: its description''s name'}
    zoom: {type: integer, format: uint32, minimum: 1, maximum: 8, default: 1}
    address: {$ref: '#/$defs/Address', description: 'watch: a routine that takes the text; none ends it'}
    set: {type: string, maxLength: 256, description: 'such as en; see patches'}
    cursor: {type: integer, format: uint32, default: 0}
    session_id: {type: string}
output:
  type: object
  required: [action, lines, problems, count, truncated]
  properties:
    action: {x-echo: action}
    sheet: {type: string, description: 'That of the first line or problem.'}
    lines: {type: array, items: {$ref: '#/$defs/SheetLine'}, description: 'Those to translate, or those never shown.'}
    problems: {type: array, items: {$ref: '#/$defs/Problem'}}
    count: {type: integer, format: uint32, description: 'Of all the problems, or of all such lines.'}
    counts: {type: object, additionalProperties: {type: integer, format: uint32}, description: Of each kind of problem.}
    total: {type: integer, format: uint32, description: Of lines.}
    translated: {type: integer, format: uint32}
    percent: {type: number}
    shown: {type: integer, format: uint32}
    unknown: {type: array, items: {type: string}, description: Text that the game drew and no sheet has.}
    text: {type: string, description: As it is built.}
    width: {type: integer, format: uint32, description: Of its widest row.}
    file_path: {type: string}
    truncated: {type: boolean}
    cursor: {type: integer, format: uint32}
    note: {type: string}
