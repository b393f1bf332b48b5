description: 'Finds instructions whose text contains match, from address to end (default: the end of the module).'
toolset: analysis
effect: read
errors: []
examples:
  - {address: '0x08804000', match: jr ra}
input:
  type: object
  required: [address, match]
  properties:
    address: {$ref: '#/$defs/Address'}
    match: {type: string, maxLength: 256}
    end: {$ref: '#/$defs/Address'}
    max_results: {type: integer, format: uint32, minimum: 1, maximum: 10000, default: 100}
    session_id: {type: string}
output:
  type: object
  required: [address, match, end, results, text, truncated]
  properties:
    address: {$ref: '#/$defs/Hex'}
    match: {type: string}
    end: {$ref: '#/$defs/Hex'}
    results: {type: array, items: {$ref: '#/$defs/Instruction'}}
    text: {type: string}
    truncated: {type: boolean}
    next: {$ref: '#/$defs/Hex'}
