title: config/project.yaml
type: [object, 'null']
properties:
  ppsspp_exe: {type: [string, 'null'], description: 'The emulator, or its folder.'}
  ppsspp_memstick_dir: {type: [string, 'null'], description: The memory stick whose PSP/SAVEDATA the game saves to.}
  project: {description: For people; the server does not read it.}
