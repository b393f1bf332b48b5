description: >-
  Describes a game's private archive, compression, string table or bytecode in YAML, so that paths reach inside it and
  its text takes any length; or a font or text box. propose works out a table from file, or an LZSS variant from file and its
  unpacked copy. check tries yaml (default: all saved); save checks and keeps it. help lists the settings, or with name those of font or box.
toolset: text
effect: read
effect_by_action: {save: write}
errors: []
examples:
  - {action: propose, file: SCRIPT.BIN}
input:
  type: object
  required: [action]
  x-needs: {propose: [file], save: [name, yaml]}
  properties:
    action: {type: string, enum: [propose, check, save, help]}
    file: {type: string, maxLength: 512, description: 'a disc file; check: only at or below it'}
    address: {$ref: '#/$defs/Address', description: 'propose: where RAM has the unpacked copy'}
    unpacked: {type: string, maxLength: 4096, description: 'propose: a local file with that copy'}
    encoding: {type: string, maxLength: 256, description: 'propose: of the text'}
    yaml: {type: string, maxLength: 262144}
    name: {type: string, maxLength: 64}
    session_id: {type: string}
output:
  type: object
  required: [action, files, count, truncated]
  properties:
    action: {x-echo: action}
    yaml: {type: string, description: 'The proposal, or the list of settings.'}
    files: {type: array, items: {$ref: '#/$defs/DescribedFile'}}
    count: {type: integer, format: uint32, description: Of the files that it describes.}
    texts: {type: integer, format: uint32, description: In all of those.}
    truncated: {type: boolean}
    file_path: {type: string}
    note: {type: string}
