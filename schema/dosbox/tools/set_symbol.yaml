description: Names an address. Any address argument then takes the name, wherever the program loads.
prefixed: false
toolset: analysis
effect: control
errors: []
examples:
  - {address: '1234:0100', name: draw_text}
input:
  type: object
  required: [address, name]
  properties:
    address: {$ref: '#/$defs/Address'}
    name: {type: string, maxLength: 200}
    session_id: {type: string}
output: {$ref: '#/$defs/Symbol'}
