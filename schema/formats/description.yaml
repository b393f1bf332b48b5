title: A description of a game's private format, in formats/NAME.yaml
description: >-
  A field is written `u16 at 4`: u8, u16, u24 or u32, with i for signed and be for big-endian, such as `i16be at 0x10`.
  In a record it counts from the record's start, and elsewhere from the file's. A file may have a compression, and
  then an archive, a table or bytecode.
type: object
required: [files]
additionalProperties: false
anyOf: [{required: [compression]}, {required: [archive]}, {required: [table]}, {required: [bytecode]}, {required: [font]}, {required: [box]}]
not: {required: [table, bytecode]}
properties:
  version: {const: 1, description: 'May be left out.'}
  files:
    description: 'The end of each path that it describes. * is any part of one step, and ** any number of steps.'
    anyOf: [{type: string}, {type: array, minItems: 1, items: {type: string}}]
  encoding: {type: string, description: Of the text. A standard name or a table's.}
  speakers: {type: object, additionalProperties: {type: string}, description: 'Names for the numbers of speakers: {1: Mina}.'}
  compression: {$ref: '#/$defs/compression'}
  archive:
    type: object
    description: A record for each member.
    required: [stride]
    additionalProperties: false
    properties:
      magic: {$ref: '#/$defs/magic'}
      start: {$ref: '#/$defs/number', description: 'Where the first record lies. Default 0.'}
      count: {$ref: '#/$defs/number', description: 'Default: until the first member, or a record of zeros.'}
      stride: {type: integer, minimum: 1, maximum: 4096, description: The size of a record.}
      offset: {$ref: '#/$defs/field', description: 'Default: each member follows the last.'}
      base: {$ref: '#/$defs/number', description: 'What offsets count from. Default 0.'}
      scale: {$ref: '#/$defs/step', description: 'What an offset is multiplied by, such as 2048.'}
      size: {$ref: '#/$defs/field', description: 'As stored. Default: up to the next member.'}
      size_scale: {$ref: '#/$defs/step', description: What a size is multiplied by.}
      unpacked_size: {$ref: '#/$defs/field', description: A member is compressed where this differs from its size.}
      name: {$ref: '#/$defs/stretch', description: '{at: 8, size: 24} in the record.'}
      align: {$ref: '#/$defs/step', description: 'Default: what the offsets have in common.'}
      inline: {type: boolean, description: Each record lies just before its member.}
      index: {type: string, description: 'The disc file that has the records, if another. {name} is the archive''s name, less its extension.'}
      follow: {$ref: '#/$defs/fields', description: Fields of the header that hold an offset. One with the file's size is found unasked.}
      compression: {$ref: '#/$defs/compression', description: 'Of members that have no size of their own, and take unpacked_size.'}
  table:
    type: object
    description: Records that lead to text or hold it. With neither offset nor inline, strings that follow one another.
    additionalProperties: false
    properties:
      magic: {$ref: '#/$defs/magic'}
      start: {$ref: '#/$defs/number', description: 'Where the first record lies. Default 0.'}
      count: {$ref: '#/$defs/number', description: 'Default: until the first string, or the end.'}
      stride: {type: integer, minimum: 1, maximum: 65535, description: 'The size of a record. Default: that of its fields.'}
      offset: {$ref: '#/$defs/fields', description: 'Each field that leads to a string. 0 and all ones lead nowhere.'}
      base:
        description: 'What offsets count from: a number, a field, table, table_end, record or field. Default 0.'
        anyOf: [{$ref: '#/$defs/number'}, {enum: [table, table_end, record, field]}]
      scale: {type: integer, minimum: 1, maximum: 2048, description: What an offset is multiplied by.}
      length: {$ref: '#/$defs/fields', description: 'For each offset, the field with its string''s length.'}
      room: {$ref: '#/$defs/field', description: 'The field with the bytes that are set aside for the string, if it must stay in them.'}
      length_prefix: {$ref: '#/$defs/field', description: 'A length before each string, such as u16.'}
      scattered: {type: boolean, description: 'Search for the strings among other data, as in a Pascal program. None may grow.'}
      length_unit: {enum: [1, 2, 4], description: The bytes that one step of a length stands for.}
      speaker: {$ref: '#/$defs/field', description: The number of whoever says the record's text.}
      terminated: {type: boolean, description: 'A terminator follows which the length does not count. Default: as it seems.'}
      inline:
        description: 'Text of a fixed size in the record: {at: 4, size: 16}, or a list.'
        anyOf: [{$ref: '#/$defs/stretch'}, {type: array, items: {$ref: '#/$defs/stretch'}}]
      align: {type: integer, minimum: 1, maximum: 2048, description: 'Of each string. Default: what they have in common.'}
      follow:
        $ref: '#/$defs/fields'
        description: >-
          Fields of the header that hold an offset. Given, even as [], it lets other data after the text move along.
          Otherwise that data stays, and a longer string goes to the end of the file.
  bytecode:
    type: object
    description: Instructions that follow one another. Every jump and length follows its text.
    required: [ops]
    additionalProperties: false
    properties:
      magic: {$ref: '#/$defs/magic'}
      header: {$ref: '#/$defs/operands', description: 'The start of the file, as operands.'}
      start: {$ref: '#/$defs/number', description: 'Of the code. Default: after the header.'}
      end: {$ref: '#/$defs/number', description: 'Default: the first string that it leads to, or the end.'}
      opcode: {$ref: '#/$defs/field', description: Default u8.}
      align: {type: integer, minimum: 1, maximum: 2048, description: Of each instruction.}
      ops:
        type: object
        description: 'The operands of each opcode, or of a range such as 0x10-0x1F.'
        additionalProperties: {$ref: '#/$defs/operands'}
      other: {$ref: '#/$defs/operands', description: The operands of any other opcode.}
  font:
    type: object
    description: >-
      Beside `font`, at the top level, `files` is the file with the glyphs, or a list of its pages, and `encoding` that
      of the text. A PGF needs nothing
      else. Any other needs cell, and one of ranges, range_table, list and characters. A field is written `u16 at 2`, and
      a place may be a number or a field of the file.
    additionalProperties: false
    properties:
      cell: {$ref: '#/$defs/size', description: 'Of a glyph, such as [16, 16].'}
      pixels:
        type: object
        description: Not needed for a GIM, TIM2, PNG, BMP or PCX.
        additionalProperties: false
        properties:
          at: {$ref: '#/$defs/number', description: 'Where the pixels, or a picture file, start.'}
          format:
            enum: [index1, index2, index4, index8, '565', '5551', '4444', '888', '8888', 565, 5551, 4444, 888, 8888, dxt1, dxt3, dxt5]
            description: Of raw pixels.
          width: {type: integer, minimum: 1, maximum: 4096, description: 'Of the atlas. Without it, cells lie one after another.'}
          height: {type: integer, minimum: 1, maximum: 65535, description: 'Of the atlas. Default: as the glyphs need.'}
          row_bits: {type: integer, minimum: 1, maximum: 131072, description: 'From one row to the next. Default: whole bytes.'}
          stride: {type: integer, minimum: 1, maximum: 65536, description: 'The bytes from one cell to the next, if they do not touch.'}
          swizzled: {type: boolean}
          high_bit_first: {type: boolean, description: The left pixel is in a byte's high bits.}
          flipped: {type: boolean, description: The last row comes first.}
          palette: {$ref: '#/$defs/number', description: 'Where it lies. Default: shades of grey.'}
          palette_format: {enum: ['565', '5551', '4444', '8888', 565, 5551, 4444, 8888]}
      origin: {type: array, minItems: 2, maxItems: 2, items: {type: integer, minimum: 0, maximum: 4096}, description: 'Of an atlas''s first cell. Default [0, 0].'}
      step: {$ref: '#/$defs/size', description: 'From one of its cells to the next. Default: cell.'}
      columns: {type: integer, minimum: 1, maximum: 4096, description: 'Of its cells. Default: as many as fit.'}
      ranges: {$ref: '#/$defs/ranges', description: 'The codes of the cells in order, such as [0x20-0x7E, 0x8140-0x9FFC].'}
      trail: {$ref: '#/$defs/ranges', description: 'The second bytes that have a cell in a range. Default: those of the encoding.'}
      range_table:
        type: object
        description: Ranges that the game stores.
        required: [at, count, stride, first, last]
        additionalProperties: false
        properties:
          file: {type: string, description: If it is another.}
          at: {$ref: '#/$defs/number'}
          count: {$ref: '#/$defs/number'}
          stride: {type: integer, minimum: 1, maximum: 4096}
          first: {$ref: '#/$defs/field', description: The first code of a record's range.}
          last: {$ref: '#/$defs/field'}
          glyph: {$ref: '#/$defs/field', description: 'Its first cell. Default: the next.'}
      list:
        type: object
        description: A record for each glyph. If it is sorted it stays so.
        required: [at, count, code]
        additionalProperties: false
        properties:
          file: {type: string, description: If it is another.}
          at: {$ref: '#/$defs/number'}
          count: {$ref: '#/$defs/number', description: 'Such as u32 at 4, which is kept up to date.'}
          room: {type: integer, minimum: 1, maximum: 65536, description: 'How many glyphs the list, widths and pixels have room for. Default: count.'}
          stride: {type: integer, minimum: 1, maximum: 65536, description: 'The size of a record. Default: that of its fields.'}
          code: {$ref: '#/$defs/field', description: Such as u16.}
          glyph: {$ref: '#/$defs/field', description: 'Its cell. Default: the record''s number.'}
      characters: {type: string, description: Those of the cells in order.}
      unicode: {type: boolean, description: 'The codes are Unicode''s although the text is not. Otherwise 0x82A0 is the bytes 82 A0.'}
      written_as: {$ref: '#/$defs/field', description: 'How text stores a code if not so, such as u16.'}
      widths:
        type: object
        description: A record for each cell.
        required: [at, width]
        additionalProperties: false
        properties:
          file: {type: string, description: If it is another.}
          at: {$ref: '#/$defs/number'}
          count: {type: integer, minimum: 1, description: If only the first cells have one.}
          stride: {type: integer, minimum: 1, maximum: 65536}
          width: {$ref: '#/$defs/field', description: Such as u8.}
      advance: {type: integer, minimum: 1, maximum: 256, description: 'Of a glyph with no width. Default: the cell''s.'}
      half_advance: {type: integer, minimum: 1, maximum: 256, description: 'The same, for codes of one byte.'}
      spacing: {type: integer, minimum: -64, maximum: 64, description: What the game adds to each advance.}
      space: {type: integer, minimum: 0, maximum: 256, description: 'The advance of a space, if the game needs no glyph for it.'}
      spare: {$ref: '#/$defs/ranges', description: 'The only codes that may be given to new letters. Default: blank cells, then ideographs, other letters and rare signs.'}
      keep: {type: string, description: Characters that the game shows although no sheet has them.}
      local: {type: boolean, description: '`files` is a PGF in the project, such as a copy of the firmware''s.'}
  box:
    type: object
    description: >-
      Where text is shown. `files` names the disc files or the sheets whose lines it shows; a sheet's `box` column
      overrides that. Builds wrap to it, and checks measure against it.
    additionalProperties: false
    properties:
      font: {type: string, description: 'The name of its font''s description. Without one, width counts letters.'}
      only: {type: array, items: {type: string}, description: 'The contexts of its lines, such as [op 0x02] or [column 1].'}
      width: {type: integer, minimum: 1, maximum: 65535, description: In pixels.}
      lines: {type: integer, minimum: 1, maximum: 1000, description: On a page.}
      line_height: {type: integer, minimum: 1, maximum: 512, description: 'Default: the font''s.'}
      new_line: {type: string, minLength: 1, description: 'As a sheet has it, such as ''{FE}'' or ''[br]''. Default: a line feed.'}
      new_page: {type: string, minLength: 1, description: 'The same. Without it, a full box is a problem.'}
      wrap: {type: boolean, description: 'Default: unless it has one line.'}
      bytes: {type: integer, minimum: 1, description: What the game's buffer holds of a line.}
      inserts:
        type: object
        description: 'What the game fills in, as its pixels or its longest value: {''[name]'': Wolfgang, ''%d'': 24}.'
        additionalProperties: {anyOf: [{type: string, maxLength: 256}, {type: integer, minimum: 0, maximum: 65535}]}
      codes: {type: array, items: {type: string}, description: 'Regular expressions for control codes that look like text, such as ''<[^>]+>''.'}
      optional: {type: array, items: {type: string, minLength: 1}, description: Codes that a translation may add or leave out.}
$defs:
  size: {type: array, minItems: 2, maxItems: 2, items: {type: integer, minimum: 1, maximum: 256}}
  ranges: {type: array, maxItems: 10000, items: {type: [string, integer]}}
  field: {type: string, pattern: '^\s*[ui](8|16|24|32)(be|le)?( +at +(0[xX][0-9A-Fa-f]+|[0-9]+))?\s*$'}
  fields: {anyOf: [{$ref: '#/$defs/field'}, {type: array, items: {$ref: '#/$defs/field'}}]}
  number: {anyOf: [{type: integer, minimum: 0, maximum: 4294967295}, {$ref: '#/$defs/field'}]}
  step: {type: integer, minimum: 1, maximum: 65536}
  byte: {type: integer, minimum: 0, maximum: 255}
  magic: {type: string, description: 'Only files that begin so: letters, or hex in quotes such as ''0x10FF''.'}
  stretch:
    type: object
    required: [at, size]
    additionalProperties: false
    properties: {at: {type: integer, minimum: 0, maximum: 65535}, size: {type: integer, minimum: 1, maximum: 65535}}
  compression:
    type: object
    description: One of method, lzss and script, and the header before the stream.
    additionalProperties: false
    properties:
      magic: {$ref: '#/$defs/magic'}
      header: {type: integer, minimum: 0, maximum: 65535, description: 'Its size. Default: up to the end of its fields.'}
      size: {$ref: '#/$defs/field', description: Once unpacked.}
      packed_size: {$ref: '#/$defs/field', description: Of the stream.}
      counts_header: {type: boolean, description: packed_size includes the header.}
      method: {enum: [okumura, lz10, zlib, gzip, deflate, crilayla], description: 'A known stream, without its sizes.'}
      fill: {$ref: '#/$defs/byte', description: 'What okumura''s ring starts with. Default 0.'}
      script: {type: string, description: 'The last resort: a project script that takes {action: unpack or pack, input, output, original}, all but the first being paths. It may unpack an archive to a ZIP.'}
      lzss:
        type: object
        description: Any other LZSS.
        required: [match, min_length]
        additionalProperties: false
        properties:
          flags: {enum: [u8, u16, u16be, u32, u32be], description: 'The word with a bit for each literal or match. Default u8.'}
          high_bit_first: {type: boolean, description: Default false.}
          literal_flag: {enum: [0, 1], description: 'The bit that means a literal. Default 1.'}
          literals: {type: string, description: 'In place of flags, a count of literals less one, such as 0lllllll.'}
          match: {type: string, description: 'Its bits, byte by byte: l length, d distance, L and D their high parts, 0 and 1 fixed. Okumura''s is dddddddd DDDDllll.'}
          min_length: {$ref: '#/$defs/byte', description: Added to the stored length.}
          min_distance: {$ref: '#/$defs/byte', description: 'Added to the stored distance. Default 0.'}
          ring_start: {type: integer, minimum: 0, maximum: 16777215, description: 'Matches hold places in a ring, which is first written here.'}
          fill: {$ref: '#/$defs/byte', description: 'What lies before the start. Default 0.'}
          long_match:
            type: object
            description: '{when: 0, add: 18}: that stored length is followed by a byte, which gives the length with add.'
            required: [when, add]
            additionalProperties: false
            properties: {when: {$ref: '#/$defs/byte'}, add: {type: integer, minimum: 0, maximum: 65535}}
          ends_at_zero: {type: boolean, description: A match whose stored distance is 0 ends the stream.}
  operands:
    type: array
    items:
      anyOf:
        - {type: integer, minimum: 0, description: 'So many bytes, which stay as they are.'}
        - {$ref: '#/$defs/field', description: 'A number that stays as it is, such as u16.'}
        - {enum: [text], description: A string with its terminator.}
        - {enum: [speaker], description: 'The same, being the name of whoever speaks.'}
        - {enum: [rest], description: Whatever is left of the instruction's size.}
        - $ref: '#/$defs/operand'
  operand:
    type: object
    description: 'An operand with settings, such as {jump: i16, from: next}.'
    additionalProperties: false
    properties:
      text: {anyOf: [{$ref: '#/$defs/field'}, {enum: [terminated]}], description: 'Text after a length of this kind, or terminated.'}
      unit: {enum: [1, 2, 4], description: The bytes that one step of that length stands for.}
      terminated: {type: boolean, description: A terminator follows which the length does not count.}
      align: {type: integer, minimum: 1, maximum: 2048, description: Zeros pad the text to a multiple of this.}
      speaker: {$ref: '#/$defs/field', description: 'Who says the text of this instruction or, if it has none, what follows.'}
      jump: {$ref: '#/$defs/field', description: Leads to an instruction.}
      string: {$ref: '#/$defs/field', description: Leads to a string that lies apart from the code.}
      offset: {$ref: '#/$defs/field', description: Leads anywhere else in the file.}
      size: {$ref: '#/$defs/field', description: The instruction's own length.}
      from:
        description: 'What those four count from: file, start, instruction, field, after_field, next (instruction), a number or a header''s field. Default file, and for size instruction.'
        anyOf: [{$ref: '#/$defs/number'}, {enum: [file, start, instruction, field, after_field, next]}]
      scale: {type: integer, minimum: 1, maximum: 2048, description: What they are multiplied by.}
      repeat: {$ref: '#/$defs/number', description: 'A count of this kind, such as u8, or a fixed number. So many of `each` follow.'}
      each: {$ref: '#/$defs/operands', description: The operands that repeat.}
