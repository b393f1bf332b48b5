type: object
additionalProperties: false
required: [description, toolset, effect, errors, examples, input, output]
properties:
  description: {type: string, minLength: 10, maxLength: 400}
  prefixed: {description: False for a tool that keeps another server's name., type: boolean}
  toolset: {enum: [core, input, analysis, graphics, text, project]}
  effect: {$ref: "#/$defs/effect"}
  effect_by_action: {type: object, additionalProperties: {$ref: "#/$defs/effect"}}
  never_refused: {description: Actions that work whatever the server's limits., type: array, items: {type: string}}
  errors: {type: array, items: {type: string}, uniqueItems: true}
  examples: {type: array, minItems: 1, items: {type: object}}
  input: {type: object, required: [type, properties], properties: {type: {const: object}}}
  output: {type: object}
$defs:
  effect:
    description: >
      read changes nothing in the game; control changes the debugger's state or the pad; run executes game code;
      write changes memory, registers or a disc; script runs the project's code.
    enum: [read, control, run, write, script]
