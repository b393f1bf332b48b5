description: Runs one of the project's scripts.
toolset: project
effect: script
errors: [MANIFEST_ERROR, SCRIPT_NOT_FOUND, SCRIPT_CONTRACT_ERROR, SCRIPT_TIMEOUT]
examples:
  - {name: follow_pointers, input: {address: '0x088052F8'}}
input:
  type: object
  required: [name]
  properties:
    name: {type: string, maxLength: 256}
    input: {type: object, x-open: true}
    session_id: {type: string}
output:
  type: object
  required: [name, output, output_model]
  properties:
    name: {type: string}
    output: {type: object, x-open: true}
    output_model: {type: string}
