#include "driver/templates.h"

#include "common/embed.h"

EMBED(template_slicer_conf, "templates/slicer.conf");
EMBED(template_httpd_conf, "templates/httpd.conf");
EMBED(template_start_httpd, "templates/start-httpd");
EMBED(template_nginx_conf, "templates/nginx.conf");
EMBED(template_start_nginx, "templates/start-nginx");
EMBED(template_report_html, "templates/report.html");
EMBED(template_report_css, "templates/report.css");
EMBED(template_report_js, "templates/report.js");
