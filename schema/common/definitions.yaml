# Shared by every family. Address, Hex and Number are Rust types written by hand; the rest are generated.
Address:
  type: string
  maxLength: 256
  x-integer-as-hex: true
Hex:
  type: string
  pattern: ^0x[0-9A-F]{8}$
Number:
  type: number
JobStatus:
  type: string
  enum: [queued, running, completed, failed, cancelled]
Job:
  type: object
  required: [batch_id, session_id, status, executed, total, error, result_present]
  properties:
    batch_id: {type: string}
    session_id: {type: string}
    status: {$ref: '#/$defs/JobStatus'}
    executed: {type: integer, format: uint64}
    total: {type: integer, format: uint64}
    error: {type: string}
    result_present: {type: boolean}
Script:
  type: object
  required: [name, description, category, requires_ppsspp, path, input_model, output_model, entry, exposed, status, exposed_registered]
  properties:
    name: {type: string}
    description: {type: string}
    category: {type: string}
    requires_ppsspp: {type: boolean}
    path: {type: string}
    input_model: {type: string}
    output_model: {type: string}
    entry: {type: string}
    exposed: {type: boolean}
    status: {type: string, enum: [migrated, skeleton]}
    exposed_registered: {type: boolean}
# Each family defines it again, as the results that its jobs can have.
JobResult: {type: object, x-open: true}
TextHit:
  type: object
  required: [encoding, text]
  properties:
    address: {$ref: '#/$defs/Hex'}
    file: {type: string}
    offset: {$ref: '#/$defs/Hex'}
    encoding: {type: string}
    start: {$ref: '#/$defs/Hex', description: Where the string that holds the match begins.}
    start_address: {$ref: '#/$defs/Hex', description: 'The same in RAM, for a hit in the program''s file.'}
    text: {type: string, description: That string.}
TextEntry:
  type: object
  required: [address, text, budget, referrers]
  properties:
    address: {$ref: '#/$defs/Hex', description: 'A file offset, in a disc file.'}
    file: {type: string, description: 'If it is not the file that was asked for, nor that of the entry before.'}
    text: {type: string}
    translation: {type: string, description: 'The one that stands, in a described file.'}
    speaker: {type: string}
    budget: {type: integer, format: uint32, description: 'Bytes that fit in its place, without the terminator.'}
    fixed: {type: boolean, description: 'In a described file: the budget is a limit.'}
    referrers: {type: array, items: {$ref: '#/$defs/Hex'}}
    lookalikes: {type: array, items: {$ref: '#/$defs/Hex'}, description: The first 8 words that have its address but are
        not known to be pointers.}
    index: {type: integer, format: uint32, description: Its first place in the pointer table.}
WrittenText:
  type: object
  required: [address, size, budget, repointed]
  properties:
    address: {$ref: '#/$defs/Hex'}
    size: {type: integer, format: uint32}
    budget: {type: integer, format: uint32}
    moved_to: {$ref: '#/$defs/Hex'}
    repointed: {type: array, items: {$ref: '#/$defs/Hex'}}
    left_alone: {type: array, items: {$ref: '#/$defs/Hex'}, description: The first 8 words that have its old address but
        are not known to be pointers.}
DiscFile:
  type: object
  required: [path, size, sector]
  properties:
    path: {type: string}
    size: {type: integer, format: uint64}
    sector: {type: integer, format: uint64, description: 0 if the image does not store it as it is.}
    format: {type: string, description: 'Its compressions, and what kind of archive or described text it is.'}
    stored_size: {type: integer, format: uint64, description: If it is compressed.}
    id: {type: integer, format: uint32, description: The number that its archive gives it.}
Checksum:
  type: object
  required: [size, crc32, sha1]
  properties:
    size: {type: integer, format: uint64}
    crc32: {type: string}
    sha1: {type: string}
DescribedFile:
  type: object
  required: [path, format, size, sample]
  properties:
    path: {type: string}
    format: {type: string}
    size: {type: integer, format: uint64, description: Unpacked.}
    count: {type: integer, format: uint32, description: Of its members or texts.}
    sample: {type: array, items: {type: string}, description: The first few of them.}
DiscPlace:
  type: object
  required: [file, offset]
  properties:
    file: {type: string}
    offset: {$ref: '#/$defs/Hex'}
PatchEntry:
  type: object
  required: [id, note, place, changes, size, state]
  properties:
    id: {type: integer, format: uint32}
    name: {type: string}
    set: {type: string}
    note: {type: string}
    place: {type: string}
    changes: {type: integer, format: uint32}
    size: {type: integer, format: uint32}
    state: {type: string, enum: [applied, absent, overwritten, not_loaded, disc_only, undone]}
Skipped:
  type: object
  required: [id, place, reason]
  properties:
    id: {type: integer, format: uint32}
    place: {type: string}
    reason: {type: string}
Label:
  type: object
  properties:
    x: {type: integer, format: uint32, minimum: 0, maximum: 65535}
    y: {type: integer, format: uint32, minimum: 0, maximum: 65535}
    width: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    height: {type: integer, format: uint32, minimum: 1, maximum: 65535}
    fill: {type: string, maxLength: 16, description: 'a colour, transparent, or rows or columns to carry on the sides'}
    text: {type: string, maxLength: 2000}
    face: {type: string, maxLength: 4096, description: 'sans, bold, condensed, mono, or a TTF, OTF or BDF'}
    size: {type: integer, format: uint32, minimum: 4, maximum: 400, description: 'default: as fits'}
    colour: {type: string, maxLength: 16, description: '#RRGGBB or #RRGGBBAA; default white'}
    outline: {type: string, maxLength: 16, description: a colour}
    outline_width: {type: integer, format: uint32, minimum: 1, maximum: 16}
    align: {type: string, enum: [left, centre, center, right]}
    smooth: {type: boolean}
DiscPicture:
  type: object
  required: [number, width, height, format]
  properties:
    number: {type: integer, format: uint32, description: On the contact sheet.}
    file: {type: string, description: Absent for a texture that no file was found for.}
    index: {type: integer, format: uint32}
    address: {$ref: '#/$defs/Hex', description: Its offset in the file.}
    width: {type: integer, format: uint32}
    height: {type: integer, format: uint32}
    format: {type: string, description: 'Of its pixels, after the kind of its file unless they are raw.'}
    stride: {type: integer, format: uint32}
    swizzled: {type: boolean}
    palette: {$ref: '#/$defs/Hex'}
    palette_format: {type: string}
    texture: {$ref: '#/$defs/Hex', description: Where the game has it.}
NewLine:
  type: object
  properties:
    row: {type: integer, format: uint32, minimum: 1}
    source: {type: string, maxLength: 65536, description: 'in place of row: every line with this text'}
    translation: {type: string, x-may-be-empty: true, maxLength: 65536}
    notes: {type: string, maxLength: 4096}
    remove: {type: boolean, description: it is no text that a player sees; later rows move up}
SheetLine:
  type: object
  required: [row, source]
  properties:
    sheet: {type: string, description: If it is not that of the line before.}
    row: {type: integer, format: uint32, description: 'Among the sheet''s lines, from 1.'}
    speaker: {type: string}
    context: {type: string}
    source: {type: string}
    translation: {type: string}
    old_source: {type: string}
    notes: {type: string}
    limit: {type: integer, format: uint32, description: In bytes.}
ProblemKind:
  type: string
  enum: [placeholders, too_long, control_codes, missing_glyph, too_wide, too_many_lines, glossary, changed_source, untranslated]
Problem:
  type: object
  required: [kind, row, place, detail]
  properties:
    kind: {$ref: '#/$defs/ProblemKind'}
    sheet: {type: string, description: If it is not that of the problem before.}
    row: {type: integer, format: uint32}
    place: {type: string}
    detail: {type: string}
    translation: {type: string, description: Its start.}
