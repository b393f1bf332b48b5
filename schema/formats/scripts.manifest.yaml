title: config/scripts.manifest.yaml
type: [object, 'null']
properties:
  scripts:
    type: [array, 'null']
    items:
      type: object
      additionalProperties: false
      required: [name, description, category]
      anyOf:
        - required: [path, input_model, output_model]
        - required: [command, input_schema, output_schema]
      properties:
        name: {type: string, pattern: '^[a-z][a-z0-9_]*$'}
        description: {type: string}
        category: {enum: [eboot, state, p0ab, ndx, memory, misc, recipe]}
        path: {type: string, description: 'A Python file, from the project folder.'}
        entry: {type: string, default: run}
        input_model: {type: string, description: The name of a Pydantic model in that file.}
        output_model: {type: string}
        command: {type: array, items: {type: string}, description: 'A program and its arguments, in place of path.'}
        input_schema: {type: object}
        output_schema: {type: object}
        requires_ppsspp: {type: boolean, default: false}
        exposed: {type: boolean, default: false, description: Whether it is listed as a tool of its own.}
        status: {enum: [migrated, skeleton]}
        timeout_s: {type: integer, minimum: 0, maximum: 65535, default: 30}
