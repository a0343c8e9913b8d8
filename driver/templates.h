/* The files of templates/, as text. */
#pragma once

extern const char template_slicer_conf[], template_httpd_conf[], template_start_httpd[],
	template_nginx_conf[], template_start_nginx[];
