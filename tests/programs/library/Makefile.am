bin_PROGRAMS = prog
prog_SOURCES = main.c
prog_CPPFLAGS = -DMODULE='"$(abs_builddir)/.libs/libmodule.so"'
prog_LDADD = libcore.la
lib_LTLIBRARIES = libcore.la libmodule.la
libcore_la_SOURCES = core.c
libcore_la_LDFLAGS = -avoid-version
libmodule_la_SOURCES = module.c
libmodule_la_LDFLAGS = -module -avoid-version
