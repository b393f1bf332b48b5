type: object
propertyNames: {pattern: "^[A-Z]+(_[A-Z]+)*$"}
additionalProperties:
  type: object
  additionalProperties: false
  required: [meaning, next]
  properties:
    meaning: {type: string, pattern: "\\.$"}
    next: {type: string, pattern: "\\.$"}
    common: {type: boolean}
    replaces: {description: The common codes that this family gives this name., type: array, items: {type: string}}
