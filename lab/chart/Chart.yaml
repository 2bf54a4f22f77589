apiVersion: v2
name: app
description: A stand-in application that the lab breaks in many ways.
version: 1.4.2
appVersion: 1.4.2
