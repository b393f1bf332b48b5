type: object
propertyNames: {pattern: "^[A-Z][A-Za-z]+$"}
additionalProperties: {type: object}
