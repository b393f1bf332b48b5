title: One line of an evidence log
type: object
required: [version, sequence, time, elapsed_ms, depth, tool, arguments, cpu, bytes]
additionalProperties: false
properties:
  version: {const: 1}
  sequence: {type: integer, minimum: 1}
  time: {type: string}
  elapsed_ms: {type: integer}
  depth: {type: integer, description: '0 for the client''s own call; more for a step, a script''s call or a job.'}
  tool: {type: string}
  arguments: {description: As they were sent.}
  cpu: {type: [object, 'null'], description: The last known state of the session's CPU.}
  bytes: {type: integer, description: The size of the result or the error.}
  result: {type: object}
  result_sha256: {type: string, description: In place of a result over 16 KiB.}
  error:
    type: object
    required: [code, message]
    additionalProperties: {type: string}
