#include "driver/templates.h"

#define EMBED(symbol, file)                                                                               \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n" #symbol ": .incbin \"templates/" file "\"\n" \
		".byte 0\n.popsection")

EMBED(template_slicer_conf, "slicer.conf");
EMBED(template_httpd_conf, "httpd.conf");
EMBED(template_start_httpd, "start-httpd");
EMBED(template_nginx_conf, "nginx.conf");
EMBED(template_start_nginx, "start-nginx");
