type: object
additionalProperties: false
required: [instructions, resources, prompts, events_preface]
properties:
  pages: {description: What the names of its reference pages begin with., type: string}
  events_preface: {type: string}
  instructions: {type: string, maxLength: 2000}
  common:
    description: How this family has the common tools.
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        description: {type: string, maxLength: 400}
        without: {description: Actions and arguments that it lacks., type: array, items: {type: string}}
        errors: {description: Codes that it adds., type: array, items: {type: string}}
        examples: {type: array, minItems: 1, items: {type: object}}
        listed: {description: False for a tool that works and takes no place in the list., type: boolean}
  spellings:
    type: array
    items: {type: object, required: [name, when, tool]}
  resources:
    type: array
    items: {type: object, required: [uri, name, description, tool, arguments]}
  prompts:
    type: array
    items:
      type: object
      required: [name, description, arguments, text]
      properties:
        arguments: {type: array, items: {type: object, required: [name, description]}}
