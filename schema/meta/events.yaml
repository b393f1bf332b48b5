type: object
additionalProperties: false
properties:
  definitions: {type: object, additionalProperties: {type: object}}
  requests:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [summary, since, state, answer]
      properties:
        summary: {type: string}
        since: {$ref: "#/$defs/build"}
        state: {description: What the CPU must be doing., enum: [any, game, stop, running]}
        answer: {description: "A ticketed reply, one that comes late, or none.", enum: [reply, late, broadcast]}
        opcode: {$ref: "#/$defs/opcode"}
        timeout_s: {type: integer, minimum: 1, maximum: 30}
        params: {type: object}
        reply: {type: object}
  broadcasts:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [summary, since]
      properties:
        summary: {type: string}
        since: {$ref: "#/$defs/build"}
        opcode: {$ref: "#/$defs/opcode"}
        fields: {type: object}
$defs:
  build: {description: The first build that has the event., type: string}
  opcode: {description: 'In a binary protocol, the letter before the numbers.', type: string, pattern: '^[A-Za-z]$'}
