# `make` builds build/slicer. BUILD names another output folder; SANITIZE=1 adds ASan and UBSan.
BUILD ?= build
CFLAGS ?= -O2 -g
WERROR ?=
PREFIX ?= /usr/local

PACKAGES = gio-unix-2.0 sqlite3 libcurl zlib libzstd libxxhash jansson
LAYERS = common syntax object store instrumenter splitter replay miner stuffer driver release

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef \
	-Wwrite-strings -Wvla -Wno-unused-parameter $(WERROR)
INCLUDES := -std=gnu11 -D_GNU_SOURCE -I. -I$(BUILD) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
SANITIZERS = $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
COMPILE = $(CC) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) -MMD -MP -c $< -o $@
# libbfd is linked statically because its shared name changes with every binutils release.
LIBRARIES := -Wl,--as-needed -l:libbfd.a -liberty -l:libsframe.a $(shell pkg-config --libs $(PACKAGES)) -lm
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

GENERATED = $(patsubst %.y,$(BUILD)/%.tab.c,$(wildcard syntax/*.y)) \
	$(patsubst %.l,$(BUILD)/%.lex.c,$(wildcard syntax/*.l))
LIBRARY_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(LAYERS:=/*.c))) $(GENERATED:.c=.o)
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
SUPPORT = $(BUILD)/lib/slicer

.PHONY: all unit-tests generated includes clean install uninstall
.SECONDARY:
.SUFFIXES:

all: $(BUILD)/slicer $(SUPPORT)/helper $(SUPPORT)/hook.so $(patsubst runtime/%,$(SUPPORT)/%,$(wildcard runtime/*))
unit-tests: $(UNIT_TESTS)
generated: $(GENERATED)
includes:
	@echo $(INCLUDES)
clean:
	rm -rf $(BUILD)

INSTALLED = "$(DESTDIR)$(PREFIX)"
UNITS = slicer@.service slicer@.timer
INSTALL_DATA = install -D -m 644

install: all $(BUILD)/slicer.1
	install -D -t $(INSTALLED)/bin $(BUILD)/bin/slicer
	install -D -t $(INSTALLED)/lib/slicer $(SUPPORT)/helper
	$(INSTALL_DATA) -t $(INSTALLED)/lib/slicer $(SUPPORT)/*.*
	$(INSTALL_DATA) -t $(INSTALLED)/lib/systemd/system $(UNITS:%=extras/%)
	$(INSTALL_DATA) -t $(INSTALLED)/share/man/man1 $(BUILD)/slicer.1
	$(INSTALL_DATA) extras/completion.bash $(INSTALLED)/share/bash-completion/completions/slicer
	$(INSTALL_DATA) -t $(INSTALLED)/share/doc/slicer README.md CHANGELOG.md
	$(INSTALL_DATA) -t $(INSTALLED)/share/doc/slicer/docs docs/*
	$(INSTALL_DATA) -t $(INSTALLED)/share/doc/slicer/examples extras/slicer.cron extras/upgrade-nginx

uninstall:
	rm -rf $(addprefix $(INSTALLED)/,bin/slicer lib/slicer $(UNITS:%=lib/systemd/system/%) \
		share/man/man1/slicer.1 share/bash-completion/completions/slicer share/doc/slicer)

$(BUILD)/slicer.1: $(BUILD)/bin/slicer scripts/man-page extras/slicer.1.in
	scripts/man-page $< >$@.new
	mv $@.new $@

# The build folder has the shape of an installation, so slicer finds its support files by one rule.
$(BUILD)/slicer: $(BUILD)/bin/slicer
	ln -sf bin/slicer $@

$(BUILD)/bin/slicer: $(patsubst %.c,$(BUILD)/%.o,$(wildcard cli/*.c)) $(BUILD)/libslicer.a
	@mkdir -p $(@D)
	$(LINK)

$(SUPPORT)/helper: $(BUILD)/driver/programs/helper.o $(BUILD)/libslicer.a
	@mkdir -p $(@D)
	$(LINK)

# The hook is loaded into the user's build tools, so it gets no sanitizer and no library.
$(SUPPORT)/hook.so: driver/programs/hook.c
	@mkdir -p $(@D)
	$(CC) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) $(LDFLAGS) -shared -fPIC -o $@ $<

# The runtime ships as source: the user's own compiler builds it for the user's target.
$(SUPPORT)/%: runtime/%
	install -D -m 644 $< $@

$(UNIT_TESTS) $(BUILD)/bench/rewrite: %: %.o $(BUILD)/libslicer.a
	$(LINK)

# For scripts/fuzz. Only the layers that read text are built.
$(BUILD)/tests/fuzz/%: $(BUILD)/tests/fuzz/%.o \
		$(filter $(addprefix $(BUILD)/,common/% syntax/% instrumenter/% replay/log_% replay/request.o), \
			$(LIBRARY_OBJECTS))
	$(LINK) -fsanitize=fuzzer

$(BUILD)/libslicer.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS)

$(BUILD)/%.o: $(BUILD)/%.c | $(GENERATED)
	$(COMPILE) -Wall -Wno-unused-function $(WERROR)

$(BUILD)/%.tab.c: %.y
	@mkdir -p $(@D)
	bison -Wall -Werror --header=$(@:.c=.h) -o $@ $<

$(BUILD)/%.lex.c: %.l
	@mkdir -p $(@D)
	flex --header-file=$(@:.c=.h) -o $@ $<

$(BUILD)/store/store.o: schema.sql $(wildcard store/*.sql)
$(BUILD)/driver/templates.o: $(wildcard templates/*)
# Only lint makes this object. Its entry point saves general registers alone.
$(BUILD)/runtime/tracer.o: override CFLAGS += -mgeneral-regs-only

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
