description: Holds exactly these buttons until the next call. An empty string releases all.
toolset: core
effect: control
errors: []
examples:
  - {buttons: up|cross}
input:
  type: object
  required: [buttons]
  properties:
    buttons: {type: string, maxLength: 400, description: such as up|cross}
    session_id: {type: string}
output:
  type: object
  required: [buttons]
  properties:
    buttons: {type: string}
