title: config/addresses.yaml
type: [object, 'null']
properties:
  top_base:
    description: Where the main module lies in RAM (ppsspp) and in your disassembler (ida).
    type: [object, 'null']
    properties:
      ppsspp: {$ref: '#/$defs/address'}
      ida: {$ref: '#/$defs/address'}
  known_functions: {$ref: '#/$defs/names', description: 'Names, at their addresses in the disassembler.'}
  known_modules: {$ref: '#/$defs/names', description: 'Names, at their addresses in RAM.'}
  state_probes:
    description: What state_observer reads.
    type: [object, 'null']
    additionalProperties:
      type: object
      required: [address]
      properties:
        address: {$ref: '#/$defs/address'}
        size: {enum: [1, 2, 4], default: 4}
        description: {type: string}
patternProperties:
  _addr$: {$ref: '#/$defs/address', description: A name for an address in RAM.}
$defs:
  address:
    description: Hex if it has 0x, or eight digits of which the first is 0; otherwise decimal.
    type: [integer, string, 'null']
    minimum: 0
    maximum: 4294967295
    pattern: '^\s*(0[xX][0-9a-fA-F_]+|0[0-9a-fA-F]{7}|[0-9_]+)\s*$'
  names:
    type: [object, 'null']
    additionalProperties: {$ref: '#/$defs/address'}
