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
