/* A program, a shared library and a module, with build files for each build system. */
#include <dlfcn.h>
#include <stdio.h>

int core_answer(void);

int main(void)
{
	void *module = dlopen(MODULE, RTLD_NOW);
	int (*module_answer)(void) = module ? (int (*)(void))dlsym(module, "module_answer") : NULL;

	return !module_answer || core_answer() + module_answer() != 42;
}
