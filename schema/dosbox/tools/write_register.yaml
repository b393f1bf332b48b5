description: Sets a register of the stopped game, such as eax, bx or cl.
prefixed: false
toolset: analysis
effect: write
errors: [DEBUGGER_NOT_STOPPED, REGISTER_NOT_WRITABLE]
examples:
  - {register: eax, value: 0000ABCD}
input:
  type: object
  required: [register, value]
  properties:
    register: {type: string, maxLength: 16}
    value: {type: string, maxLength: 18, x-integer-as-hex: true, description: hex}
    force: {type: boolean, default: false, description: 'allow ip, sp, flags and segments'}
    session_id: {type: string}
output:
  type: object
  required: [register, value]
  properties:
    register: {type: string}
    value: {type: string}
