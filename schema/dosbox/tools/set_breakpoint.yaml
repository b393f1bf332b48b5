description: >-
  Stops before the instruction at an address, or before an interrupt, whose call is then decoded: interrupt 21 with ah
  3D stops at each file that is opened.
prefixed: false
toolset: core
effect: control
errors: [BREAKPOINT_ALREADY_EXISTS]
examples:
  - {address: '1234:0100'}
input:
  type: object
  x-needs: {'*': [address|interrupt]}
  properties:
    address: {$ref: '#/$defs/Address'}
    interrupt: {type: string, maxLength: 18, x-integer-as-hex: true, description: hex}
    ah: {type: string, maxLength: 18, x-integer-as-hex: true, description: 'hex, only this function'}
    condition: {type: string, maxLength: 1000, description: 'such as cx > 5 && byte[ds:si] == 0x41'}
    session_id: {type: string}
output: {$ref: '#/$defs/Breakpoint'}
