title: A description of a game's private format, in formats/NAME.yaml
description: >-
  A field is written `u16 at 4`: u8, u16, u24 or u32, with i for signed and be for big-endian, such as `i16be at 0x10`.
  In a record it counts from the record's start, and elsewhere from the file's. A file may have a compression, and
  then an archive, a table or bytecode.
type: object
required: [files]
additionalProperties: false
anyOf: [{required: [compression]}, {required: [archive]}, {required: [table]}, {required: [bytecode]}]
not: {required: [table, bytecode]}
properties:
  version: {const: 1, description: 'May be left out.'}
  files:
    description: 'The end of each path that it describes. * is any part of one step, and ** any number of steps.'
    anyOf: [{type: string}, {type: array, minItems: 1, items: {type: string}}]
  encoding: {type: string, description: Of the text. A standard name or a table's.}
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
      length_prefix: {$ref: '#/$defs/field', description: 'A length before each string, such as u16.'}
      length_unit: {enum: [1, 2, 4], description: The bytes that one step of a length stands for.}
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
$defs:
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
