type: object
additionalProperties: false
required: [instructions, resources, prompts, events_preface]
properties:
  events_preface: {type: string}
  instructions: {type: string, maxLength: 2000}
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
