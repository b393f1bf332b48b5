title: config/project.yaml
type: [object, 'null']
properties:
  ppsspp_exe: {type: [string, 'null'], description: 'The emulator, or its folder.'}
  ppsspp_memstick_dir: {type: [string, 'null'], description: The memory stick whose PSP/SAVEDATA the game saves to.}
  text_encoding: {type: [string, 'null'], description: 'Of the project''s text files that are not UTF-8, such as windows-1252 or gbk.'}
  project: {description: For people; the server does not read it.}
