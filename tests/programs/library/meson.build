project('sample', 'c', default_options: ['werror=true'])
core = shared_library('core', 'core.c')
module = shared_module('module', 'module.c')
executable('prog', 'main.c', link_with: core, c_args: '-DMODULE="@0@"'.format(module.full_path()))
