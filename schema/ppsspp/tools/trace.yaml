description: Runs the game and logs instructions with the registers they change, or calls with decoded arguments.
toolset: analysis
effect: run
errors: []
examples:
  - {mode: calls, functions: [sceIo*], count: 20}
input:
  type: object
  properties:
    mode: {type: string, enum: [instructions, calls], default: instructions}
    count: {type: integer, format: uint32, minimum: 1, maximum: 100000, default: 50}
    functions: {type: array, items: {$ref: '#/$defs/Address'}, maxItems: 64, description: 'calls: default every system
        call; sceIo* works'}
    frames: {type: integer, format: uint32, minimum: 1, maximum: 216000, default: 60, description: 'calls: stop after
        this many'}
    session_id: {type: string}
output:
  type: object
  required: [text, count, truncated, stop]
  properties:
    text: {type: string}
    count: {type: integer, format: uint32}
    truncated: {type: boolean}
    file_path: {type: string}
    stop: {$ref: '#/$defs/Stop'}
