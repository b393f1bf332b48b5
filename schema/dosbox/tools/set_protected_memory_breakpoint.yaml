description: Stops after a byte at SELECTOR:OFFSET has changed. It needs a DOSBox-X with its own debugger.
prefixed: false
toolset: analysis
effect: control
errors: [BREAKPOINT_ALREADY_EXISTS]
examples:
  - {address: '00AF:00012340'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    session_id: {type: string}
output: {$ref: '#/$defs/Breakpoint'}
