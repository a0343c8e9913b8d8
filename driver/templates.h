/* The files of templates/, as text. */
#pragma once

extern const char template_slicer_conf[], template_httpd_conf[], template_start_httpd[],
	template_nginx_conf[], template_start_nginx[];
extern const char template_report_html[], template_report_css[], template_report_js[];
