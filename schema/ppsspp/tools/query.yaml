description: >-
  Game state, registers, call stack, threads, modules or functions. func_scan finds functions in 64 KiB at address; func_add
  and func_remove edit the list.
toolset: core
effect: read
effect_by_action: {func_scan: control, func_add: control, func_remove: control}
errors: [FUNC_NOT_FOUND]
examples:
  - {action: registers}
input:
  type: object
  required: [action]
  x-needs: {register: [name], func_scan: [address], func_add: [address], func_remove: [address]}
  properties:
    action: {type: string, enum: [game_state, registers, register, backtrace, threads, modules, funcs, func_scan, func_add,
        func_remove]}
    thread: {type: integer, format: uint32}
    name: {type: string, maxLength: 256, description: 'a register or new function; registers: fpu or vfpu; funcs: a filter'}
    address: {$ref: '#/$defs/Address'}
    size: {type: integer, format: uint32, minimum: 4, maximum: 16777216, description: func_add}
    safe: {type: boolean, description: ignored}
    top_n: {type: integer, format: uint32, default: 100, description: 0 means 1000}
    session_id: {type: string}
output:
  type: object
  required: [action, data, trust_level, text]
  properties:
    action: {x-echo: action}
    data: {anyOf: [{$ref: '#/$defs/QueryData'}, {type: array, items: {$ref: '#/$defs/Thread'}}]}
    trust_level: {anyOf: [{$ref: '#/$defs/TrustLevel'}, {type: 'null'}]}
    text: {type: string}
